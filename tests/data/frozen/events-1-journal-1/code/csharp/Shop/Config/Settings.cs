namespace Shop.Config
{
    public static class Limits
    {
        const decimal Unit = 10m;
        public static readonly decimal Cap = Unit * 5;
        public const int Unused = 9;
    }

    public enum Tier { Basic, Gold }
}
