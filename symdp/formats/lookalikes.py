"""What files hold in place of a number, and the expression reader would take for symbols: dates, and null."""

import re

from symdp.errors import ReadError

_WORDS = {"null", "none", "true", "false", "nan", ".nan", "n/a"}
_MONTH = (
    "(?:jan(?:v|uary)?|feb(?:ruary)?|mar(?:s|ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?"
    "|nov(?:ember)?|dec(?:ember)?|mär|mrz|mai|okt|dez|févr|avr|juin|juil|août|déc|ene|abr|ago|dic|mrt|mei)"
)
_DATE = re.compile(
    rf"""(?: \d\d?(?:-|\.?\ |[./]){_MONTH}\.?(?:[-\ /]\d{{2,4}})?
           | {_MONTH}\.?[-\ ]\d{{1,4}}(?:,\ \d{{4}})?
           | \d\d?([/.-])\d\d?\1(?:\d\d|\d{{4}}) | \d{{4}}([/.-])\d\d?\2\d\d? | \d\d?月\d\d?日
         )(?:[\ T]\d\d?:[\d:]+(?:\ [AP]M)?)?""",
    re.IGNORECASE | re.VERBOSE,
)
_DATE_CURE = "format the column as text and type the fraction again, or type it after an apostrophe, as in '1/3"


def as_number(text: str) -> str:
    """Return the text of a number, unless it is a date or a word for no value."""
    if text.lower() in _WORDS:
        raise ReadError(f"expected a number, not {text}")
    refuse_date(text)
    return text


def refuse_date(text: str) -> None:
    """Raise a ReadError if a number's text is a date, which would otherwise pass for a difference or a quotient.

    >>> refuse_date("1/3")
    >>> refuse_date("3-Jan")
    Traceback (most recent call last):
    symdp.errors.ReadError: '3-Jan' is a date, which is what a spreadsheet makes of a fraction: format the column as \
text and type the fraction again, or type it after an apostrophe, as in '1/3
    """
    if _DATE.fullmatch(text):
        raise ReadError(f"{text!r} is a date, which is what a spreadsheet makes of a fraction: {_DATE_CURE}")
