namespace Shop.Pricing;

public partial class Cart
{
    private static decimal Rate { get; } = 0.10m;
}
