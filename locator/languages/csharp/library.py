"""The parts of .NET that say what type a value has."""

from __future__ import annotations

from bicameral.locator.languages.shared.library import Library, words

_ALIASES = {"String": "string", "Boolean": "bool", "Int32": "int", "Int64": "long", "Double": "double"}
KEYWORD_TYPES = words("bool byte sbyte short ushort char int uint long ulong float double decimal string object void")

DOT_NET = Library(
    root=words("object Object"),
    root_methods=words("ToString Equals GetHashCode GetType ReferenceEquals MemberwiseClone HasFlag"),
    numbers=("byte", "short", "char", "int", "long", "float", "double", "decimal"),
    aliases=_ALIASES,
    closed={*_ALIASES, *_ALIASES.values(), *words("char float decimal StringBuilder DateTime TimeSpan Guid")},
    final=words("Type CancellationToken"),
    above_closed=words(
        "IEnumerable IComparable IEquatable IConvertible IFormattable FormattableString ReadOnlySpan ValueType"
        " Enum Nullable DateTimeOffset BigInteger Index byte sbyte short ushort uint ulong"
    ),
    results={
        "ToString": "string",
        "Equals": "bool",
        "GetHashCode": "int",
        "Count": "int",
        "Length": "int",
        "GetType": "Type",
    },
    sequences=words(
        "IEnumerable IAsyncEnumerable IQueryable ICollection IReadOnlyCollection IList IReadOnlyList List Collection"
        " ISet HashSet SortedSet Queue Stack LinkedList ConcurrentQueue ConcurrentBag ImmutableArray ImmutableList"
        " Span ReadOnlySpan DbSet Task ValueTask Lazy Nullable AsyncLocal ThreadLocal IOptions IOptionsSnapshot"
    ),
    maps=words("IDictionary IReadOnlyDictionary Dictionary SortedDictionary ConcurrentDictionary ImmutableDictionary"),
    entries=words("KeyValuePair"),
    giving_element=words(
        "First FirstOrDefault Last LastOrDefault Single SingleOrDefault ElementAt Find MinBy MaxBy Peek Pop Dequeue"
        " GetValueOrDefault GetOrAdd Result Value"
    ),
    giving_sequence=words(
        "Where OrderBy OrderByDescending ThenBy ThenByDescending Skip Take SkipWhile TakeWhile Distinct Reverse Concat"
        " ToList ToArray ToHashSet AsEnumerable AsQueryable AsReadOnly AsNoTracking Include ConfigureAwait"
        " FirstAsync FirstOrDefaultAsync SingleAsync SingleOrDefaultAsync FindAsync"
    ),
    giving_keys=words("Keys"),
    giving_values=words("Values"),
    giving_key=words("Key"),
    giving_argument=(),
    wrapping=words("FromResult"),
    mapping=words("Select"),
    visiting=words(
        "Where Select SelectMany Any All Count Sum Min Max MinBy MaxBy Average First FirstOrDefault Last LastOrDefault"
        " Single SingleOrDefault OrderBy OrderByDescending ThenBy ThenByDescending GroupBy ToDictionary SkipWhile"
        " TakeWhile ForEach Find FindAll Exists RemoveAll"
    ),
    visiting_pairs=(),
    functions=words("Action Func Predicate"),
)
