"""An XML parser that can neither expand an entity nor fetch one."""

from xml.parsers import expat

from linkwise.errors import InvalidInputError


def xml_parser() -> expat.XMLParserType:
    """Entities are declared in a DOCTYPE, which no format that we read has."""

    def refuse(*_: object) -> None:
        raise InvalidInputError("XML with a DOCTYPE is refused, as its entities are never expanded")

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = refuse
    parser.buffer_text = True
    return parser


def feed(parser: expat.XMLParserType, data: bytes, *, is_last: bool) -> None:
    try:
        parser.Parse(data, is_last)
    except (expat.ExpatError, LookupError, ValueError) as error:  # the last two: a bad encoding
        raise InvalidInputError(f"the XML is damaged or cut short: {error}") from None
