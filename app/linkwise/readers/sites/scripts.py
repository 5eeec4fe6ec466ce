"""The value that a JavaScript or TypeScript config exports, worked out without running it.

Constants, spreads, the project's own modules and functions that only return a value are followed,
as in a production build with no other environment variable. All else is `Computed`.
"""

import os
import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from linkwise.errors import InvalidInputError
from linkwise.readers.sites.config import read_text, unreadable

if TYPE_CHECKING:
    from tree_sitter import Language, Node

ENDINGS = ("js", "ts", "mjs", "mts", "cjs")

_MOST_STEPS = 500_000
_MOST_ITEMS = 100_000
_WRAPPERS = {
    *("parenthesized_expression", "as_expression", "satisfies_expression"),
    *("non_null_expression", "await_expression"),
}
_FUNCTIONS = {"arrow_function", "function_expression", "function_declaration", "method_definition"}
_WORDS = {"true": True, "false": False, "null": None, "undefined": None}
_ENVIRONMENT = {"env": {"NODE_ENV": "production"}}
_ESCAPE = re.compile(r"\\(?:u\{?([0-9a-fA-F]{4})\}?|(.))", re.DOTALL)


class Literal(str):
    """A string that knows the file in which it is written."""

    file: Path


class Computed(NamedTuple):
    """What only running the program would give. For a call, its function and its arguments."""

    source: str = ""
    arguments: Sequence[Any] = ()


class _Scope(NamedTuple):
    file: Path
    names: ChainMap[str, Callable[[], Any]]


class _Function(NamedTuple):
    node: "Node"
    scope: _Scope


def read_script(file: Path, may_read: Callable[[Path], bool]) -> Any:
    """The default export, out of any wrapper such as `defineConfig`. Empty if there is none."""
    try:
        program = _Program(may_read)
        value = program.exports(file).get("default", dict)()
        return unwrapped(program.call(value, []) if isinstance(value, _Function) else value)
    except (InvalidInputError, OSError, RecursionError) as error:
        raise unreadable(file, error) from None


def unwrapped(value: Any) -> Any:
    while isinstance(value, Computed) and len(value.arguments) == 1:
        if isinstance(value.arguments[0], str):  # `require('a-package')`
            break
        value = value.arguments[0]
    return value


def is_computed(value: Any) -> bool:
    return isinstance(value, Computed | _Function)


def is_partial(settings: Any) -> bool:
    """Whether an object may have keys that could not be read."""
    return is_computed(settings) or (isinstance(settings, dict) and "..." in settings)


def texts_in(value: Any) -> Iterator[str]:
    """Every string within a value, and the source of what is computed there."""
    stack, room = [value], _MOST_ITEMS
    while stack and (room := room - 1):
        match stack.pop():
            case str(text):
                yield text
            case Computed(source, arguments):
                stack += (source, *arguments)
            case _Function(node, _):
                yield _text(node)
            case dict(items):
                stack += items.values()
            case list(items):
                stack += items


class _Program:
    def __init__(self, may_read: Callable[[Path], bool]) -> None:
        self._may_read, self._steps = may_read, 0
        self.exports = cache(self._read_module)

    def call(self, function: _Function, arguments: list[Any]) -> Any:
        node, scope = function.node, function.scope._replace(names=function.scope.names.new_child())
        listed = node.child_by_field_name("parameters")
        for at, each in enumerate(_parts(listed) if listed else [_field(node, "parameter")]):
            name = each.child_by_field_name("pattern") or each
            self._bind(
                name, partial(arguments.__getitem__, at) if arguments[at:] else Computed, scope
            )
        body = _field(node, "body")
        if body.type != "statement_block":
            return self._value(body, scope)
        for statement in _parts(body):
            if statement.type == "return_statement" and _parts(statement):
                return self._value(_parts(statement)[0], scope)
            if not self._declare(statement, scope) and "return" in _text(statement):
                break
        return Computed(_text(node))

    def _read_module(self, file: Path) -> dict[str, Callable[[], Any]]:
        from tree_sitter import Parser

        source = read_text(file)
        source = f"export default {source}" if file.suffix == ".json" else source
        root = Parser(_language(file.suffix.endswith("ts"))).parse(source.encode()).root_node
        names = {"__dirname": partial(str, file.parent), "process": _ENVIRONMENT.copy}
        scope, exports = _Scope(file, ChainMap[str, Any](names)), dict[str, Callable[[], Any]]()
        for statement in _parts(root):
            if statement.type == "import_statement":
                self._import(statement, scope)
            elif statement.type == "export_statement":
                exports |= self._exported(statement, scope)
            elif _text(statement).startswith("module.exports") and _parts(statement):
                left, right = (_field(_parts(statement)[0], side) for side in ("left", "right"))
                name = _text(left).removeprefix("module.exports").lstrip(".")
                exports[name or "default"] = self._later(right, scope)
            else:
                self._declare(statement, scope)
        if root.has_error and not exports:
            raise InvalidInputError("it is neither JavaScript nor TypeScript")
        return exports

    def _import(self, statement: "Node", scope: _Scope) -> None:
        path = _text(_field(statement, "source"))[1:-1]
        for part in _parts(_parts(statement)[0]):
            if part.type == "identifier":
                scope.names[_text(part)] = partial(self._imported, scope.file, path, "default")
            for each in _parts(part) if part.type == "named_imports" else ():
                name, alias = _text(_field(each, "name")), _text(_parts(each)[-1])
                scope.names[alias] = partial(self._imported, scope.file, path, name)

    def _imported(self, importer: Path, path: str, name: str) -> Any:
        stem = os.path.normpath(importer.parent / re.sub(r"\.[mc]?[jt]s$", "", path))
        files = (f"{stem}{index}.{end}" for index in ("", "/index") for end in ENDINGS)
        for file in map(Path, (stem, *files)) if path.startswith(".") else ():
            if os.path.isfile(file) and self._may_read(file):  # noqa: PTH113
                exports = self.exports(file)
                if name in exports:
                    return exports[name]()
                if "default" in exports:
                    return _member(exports["default"](), name)
        return Computed(f"{path} {name}")

    def _exported(self, statement: "Node", scope: _Scope) -> dict[str, Callable[[], Any]]:
        if any(child.type == "default" for child in statement.children):
            return {"default": self._later(_parts(statement)[-1], scope)}
        if declaration := statement.child_by_field_name("declaration"):
            before = set(scope.names)
            self._declare(declaration, scope)
            return {name: scope.names[name] for name in scope.names.keys() - before}
        clauses = (part for part in _parts(statement) if part.type == "export_clause")
        pairs = ((_field(e, "name"), _text(_parts(e)[-1])) for c in clauses for e in _parts(c))
        if source := statement.child_by_field_name("source"):
            path = _text(source)[1:-1]
            return {b: partial(self._imported, scope.file, path, _text(a)) for a, b in pairs}
        return {alias: self._later(name, scope) for name, alias in pairs}

    def _declare(self, statement: "Node", scope: _Scope) -> bool:
        if statement.type == "function_declaration":
            scope.names[_text(_field(statement, "name"))] = partial(_Function, statement, scope)
        elif statement.type in ("lexical_declaration", "variable_declaration"):
            is_constant = _text(statement).startswith("const")
            for each in _parts(statement):
                name, value = _field(each, "name"), each.child_by_field_name("value")
                is_fixed = is_constant or not _is_reassigned(name)
                self._bind(
                    name, self._later(value, scope) if value and is_fixed else Computed, scope
                )
        else:
            return False
        return True

    def _bind(self, pattern: "Node", value: Callable[[], Any], scope: _Scope) -> None:
        if pattern.type == "identifier":
            scope.names[_text(pattern)] = value
        for name in map(_text, _parts(pattern)) if pattern.type == "object_pattern" else ():
            scope.names[name] = partial(lambda key: _member(value(), key), name)

    def _later(self, node: "Node", scope: _Scope) -> Callable[[], Any]:
        return cache(partial(self._value, node, scope))

    def _value(self, node: "Node", scope: _Scope) -> Any:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise InvalidInputError("it takes too many steps to work out")
        kind, parts = node.type, _parts(node)

        def field(name: str) -> Any:
            return self._value(part, scope) if (part := node.child_by_field_name(name)) else None

        if kind in _WRAPPERS and parts:
            return self._value(parts[0], scope)
        if kind in _WORDS:
            return _WORDS[kind]
        if kind in _FUNCTIONS:
            return _Function(node, scope)
        match kind:
            case "string" | "template_string":
                return self._string(node, scope)
            case "number":
                return _text(node)
            case "identifier" | "shorthand_property_identifier" if _text(node) in scope.names:
                return scope.names[_text(node)]()
            case "object":
                return self._object(parts, scope)
            case "array":
                return self._items(parts, scope)
            case "member_expression":
                return _member(field("object"), _text(_field(node, "property")))
            case "subscript_expression":
                return _member(field("object"), field("index"))
            case "ternary_expression" if not is_computed(test := field("condition")):
                return field("consequence" if _is_true(test) else "alternative")
            case "unary_expression" if _text(node)[0] == "!":
                if not is_computed(test := field("argument")):
                    return not _is_true(test)
            case "binary_expression":
                return _operation(_text(_field(node, "operator")), field("left"), field("right"))
            case "call_expression":
                return self._called(node, scope)
        return Computed(_text(node))

    def _string(self, node: "Node", scope: _Scope) -> Any:
        def piece(part: "Node") -> Any:
            if part.type == "template_substitution" and _parts(part):
                return self._value(_parts(part)[0], scope)
            return _ESCAPE.sub(lambda m: m[2] or chr(int(m[1], 16)), _text(part))

        pieces = [*map(piece, _parts(node))]
        if not all(isinstance(each, str) for each in pieces):
            return Computed(_text(node))
        literal = Literal(
            _bounded("".join(pieces)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        )
        literal.file = scope.file
        return literal

    def _object(self, parts: list["Node"], scope: _Scope) -> dict[str, Any]:
        """The key `...` stands for those that are computed."""
        found: dict[str, Any] = {}
        for part in parts:
            if part.type == "spread_element":
                spread = unwrapped(self._value(_parts(part)[0], scope))
                found |= {"...": spread} if is_computed(spread) else _as_object(spread)
            elif part.type == "pair":
                key = _field(part, "key")
                inner = _parts(key)[0] if key.type == "computed_property_name" else key
                name = (
                    _text(key) if key.type == "property_identifier" else self._value(inner, scope)
                )
                value = self._value(_field(part, "value"), scope)
                found[name if isinstance(name, str) else "..."] = value
            else:
                found[_text(_field(part, "name"))] = self._value(part, scope)
        return found

    def _items(self, parts: list["Node"], scope: _Scope) -> list[Any]:
        items: list[Any] = []
        for part in parts:
            is_spread = part.type == "spread_element"
            value = self._value(_parts(part)[0] if is_spread else part, scope)
            items += value if is_spread and isinstance(value, list) else [value]
            _bounded(items)
        return items

    def _called(self, node: "Node", scope: _Scope) -> Any:
        callee = _field(node, "function")
        name, arguments = _text(callee), self._items(_parts(_field(node, "arguments")), scope)
        are_texts = bool(arguments) and all(isinstance(each, str) for each in arguments)
        if are_texts and name == "require":
            return self._imported(scope.file, arguments[0], "default")
        if are_texts and re.fullmatch(r"(?:require\.|path\.)?resolve|(?:path\.)?join", name):
            return os.path.normpath("/".join(arguments))
        if name.endswith(".filter") and _text(node).endswith("(Boolean)"):
            items = self._value(_field(callee, "object"), scope)
            return [*filter(_is_true, items)] if isinstance(items, list) else items
        function = self._value(callee, scope)
        if isinstance(function, _Function):
            return self.call(function, arguments)
        return Computed(function.source if isinstance(function, Computed) else name, arguments)


def _operation(operator: str, left: Any, right: Any) -> Any:
    if is_computed(left):
        return Computed()
    if operator in ("||", "&&", "??"):
        keeps = {"||": _is_true(left), "&&": not _is_true(left), "??": left is not None}
        return left if keeps[operator] else right
    if operator == "+" and isinstance(left, str) and isinstance(right, str):
        return _bounded(left + right)
    if operator in ("==", "===", "!=", "!==") and isinstance(right, str | bool | None):
        return (left == right) is (operator[0] == "=")
    return Computed()


def _member(owner: Any, key: Any) -> Any:
    owner = unwrapped(owner)
    is_known = isinstance(owner, dict) and isinstance(key, str)
    return owner.get(key) if is_known and (key in owner or "..." not in owner) else Computed()


def _as_object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _is_true(value: Any) -> bool:
    return isinstance(value, dict | list) or bool(value)


def _is_reassigned(name: "Node") -> bool:
    block = name
    while block.parent and block.type != "statement_block":
        block = block.parent
    return len(re.findall(rf"\b{re.escape(_text(name))}\s*[+|?]*=(?![=>])", _text(block))) > 1


def _bounded(value: Any) -> Any:
    """A few lines that each double a constant would fill the memory."""
    if len(value) > _MOST_ITEMS:
        raise InvalidInputError(f"a value may have {_MOST_ITEMS:,} items or characters at most")
    return value


def _parts(node: "Node") -> list["Node"]:
    return [child for child in node.named_children if child.type != "comment"]


def _field(node: "Node", name: str) -> "Node":
    return node.child_by_field_name(name) or node


def _text(node: "Node") -> str:
    return (node.text or b"").decode()


@cache
def _language(is_typescript: bool) -> "Language":
    """JavaScript is read as TSX, which has all of its syntax."""
    import tree_sitter
    import tree_sitter_typescript as grammars

    grammar = grammars.language_typescript if is_typescript else grammars.language_tsx
    return tree_sitter.Language(grammar())
