using Shop.Config;
using Log = Serilog.Log;

namespace Shop.Pricing;

public partial class Cart
{
    private const int MinItems = 2;

    /// <summary>The discount.</summary>
    [Pure]
    public static object Discount(List<Item> items, Tier tier)
    {
        var total = items.Sum(item => item.Price);
        if (tier != Tier.Gold || items.Count < MinItems)
            return null;
        var amount = Math.Min(total * Rate, Limits.Cap);
        Log.Write($"off {amount:N2} of {total}", total: total);
        return new { amount, codes = new[] { "gold" } };
    }
}
