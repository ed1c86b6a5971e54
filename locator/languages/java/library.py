"""The parts of the JDK that say what type a value has."""

from __future__ import annotations

from bicameral.locator.languages.shared.library import Library, words

_BOXES = {
    **{name.capitalize(): name for name in ("boolean", "byte", "short", "long", "float", "double")},
    "Integer": "int",
    "Character": "char",
}

JDK = Library(
    root=words("Object"),
    root_methods=words("toString equals hashCode getClass clone notify notifyAll wait"),
    numbers=("byte", "short", "char", "int", "long", "float", "double"),
    aliases=_BOXES,
    closed={*_BOXES, *_BOXES.values(), *words("String StringBuilder StringBuffer BigDecimal BigInteger UUID")},
    final=words("Class Optional Duration Instant LocalDate LocalDateTime Locale Pattern URI URL"),
    above_closed=words("CharSequence Appendable Comparable Serializable Number Enum Record"),
    results={
        "toString": "String",
        "equals": "boolean",
        "hashCode": "int",
        "substring": "String",
        "charAt": "char",
        "getClass": "Class",
    },
    sequences=words(
        "Iterable Iterator ListIterator Collection List ArrayList LinkedList CopyOnWriteArrayList Set HashSet TreeSet"
        " LinkedHashSet SortedSet NavigableSet EnumSet Queue Deque ArrayDeque PriorityQueue BlockingQueue Stack Vector"
        " ConcurrentLinkedQueue Stream Optional Supplier Provider Callable Future CompletableFuture ThreadLocal"
        " AtomicReference WeakReference SoftReference ImmutableList ImmutableSet Mono Flux"
    ),
    maps=words(
        "Map HashMap LinkedHashMap TreeMap SortedMap NavigableMap EnumMap IdentityHashMap WeakHashMap ConcurrentMap"
        " ConcurrentHashMap ImmutableMap"
    ),
    entries=words("Entry"),
    giving_element=words(
        "get getFirst getLast first last next previous peek peekFirst peekLast poll pollFirst pollLast pop take remove"
        " removeFirst removeLast orElse orElseGet orElseThrow getOrDefault computeIfAbsent call join block"
    ),
    giving_sequence=words(
        "stream parallelStream iterator listIterator filter sorted distinct limit skip takeWhile dropWhile findFirst"
        " findAny min max toList subList reversed entrySet or"
    ),
    giving_keys=words("keySet"),
    giving_values=words("values"),
    giving_key=words("getKey"),
    giving_argument=words("requireNonNull checkNotNull unmodifiableList unmodifiableSet unmodifiableMap"),
    wrapping=words("of ofNullable"),
    mapping=words("map thenApply"),
    visiting=words(
        "forEach forEachOrdered filter map flatMap mapToInt mapToLong mapToDouble anyMatch allMatch noneMatch peek"
        " removeIf takeWhile dropWhile ifPresent ifPresentOrElse thenApply thenAccept thenCompose doOnNext"
    ),
    visiting_pairs=words("forEach"),
    functions=words("Consumer BiConsumer Function BiFunction Predicate BiPredicate UnaryOperator ToIntFunction"),
)
