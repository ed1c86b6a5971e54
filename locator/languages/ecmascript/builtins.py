"""Names that JavaScript and its hosts provide."""

# A name that starts with a capital, and that nothing declares, is taken for the host's too.
GLOBALS = frozenset(
    {"console", "process", "global", "globalThis", "window", "self", "document", "navigator", "location", "history"}
    | {"localStorage", "sessionStorage", "crypto", "performance", "fetch", "alert", "confirm", "prompt", "eval"}
    | {"setTimeout", "setInterval", "setImmediate", "clearTimeout", "clearInterval", "clearImmediate", "queueMicrotask"}
    | {"requestAnimationFrame", "cancelAnimationFrame", "addEventListener", "removeEventListener", "getComputedStyle"}
    | {"parseInt", "parseFloat", "isNaN", "isFinite", "structuredClone", "atob", "btoa", "escape", "unescape"}
    | {"encodeURI", "encodeURIComponent", "decodeURI", "decodeURIComponent", "require", "module", "arguments"}
    | {"__dirname", "__filename"}
)

# Methods of a function that call it, or give one that does.
INVOKERS = ("bind", "call", "apply")

# Methods of an array whose callback is given an element, and those that give some of its elements.
VISITS_ELEMENTS = frozenset({"forEach", "map", "flatMap", "filter", "find", "findLast", "findIndex", "some", "every"})
GIVES_ELEMENT = frozenset({"at", "find", "findLast", "pop", "shift"})
GIVES_ELEMENTS = frozenset({"filter", "slice", "sort", "toSorted", "reverse", "toReversed"})

# On a value of unknown type these are nearly always a string's, an array's or a promise's. They decide no target:
# they only keep such calls out of the list of those that couldn't be followed.
COMMON_METHODS = frozenset(
    {"toLowerCase", "toUpperCase", "trim", "trimStart", "trimEnd", "startsWith", "endsWith", "padStart", "padEnd"}
    | {"charAt", "charCodeAt", "substring", "substr", "split", "replace", "replaceAll", "localeCompare", "toFixed"}
    | {"indexOf", "lastIndexOf", "includes", "slice", "splice", "concat", "join", "push", "pop", "shift", "unshift"}
    | {"forEach", "map", "flatMap", "flat", "filter", "reduce", "some", "every", "findIndex", "sort", "reverse"}
    | {"then", "catch", "finally", "toString", "hasOwnProperty", "toISOString", "getTime", "preventDefault"}
)
