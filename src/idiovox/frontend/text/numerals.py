"""Numerals as they are usually said in American English."""

import re

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_POWERS = {10**12: "trillion", 10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
_MAX_DIGITS = 15
_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}
_CURRENCIES = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "€": ("euro", "euros", "cent", "cents"),
}
_SHORT_POWERS = {"k": "thousand", "m": "million", "bn": "billion"}
_FRACTIONS = {"1/2": "a half", "1/3": "a third", "2/3": "two thirds", "1/4": "a quarter"}
_FRACTIONS["3/4"] = "three quarters"

_WHOLE = r"(?:\d{1,3}(?:,\d{3}){1,4}(?!\d)|\d+)"
_NUMERAL = re.compile(
    rf"""(?P<currency>[$£€])\ ?(?P<amount>{_WHOLE}(?:\.\d+)?)
        (?:\ ?(?P<power>thousand|[mb]illion|trillion)\b|(?P<short_power>k|m|bn)\b)?
    | (?P<hour>[012]?\d):(?P<minute>[0-5]\d)(?!\d)(?P<half_day>\ ?[ap]\.?m\b)?
    | (?<!/)(?P<fraction>{"|".join(_FRACTIONS)})(?![\d/])
    | (?P<minus>(?<![^\s(])-)?
        (?:(?P<decimal>{_WHOLE}\.\d+|(?<![\w.])\.\d+)
        | (?P<whole>{_WHOLE})(?:(?P<ordinal>st|nd|rd|th)\b|(?P<plural>'?s)\b)?)
        (?:\ ?(?P<unit>[$£€](?!\ ?\d)|[ap]m\b))?""",
    re.VERBOSE | re.ASCII,
)


def spell_numerals(text: str) -> str:
    """Replace each numeral in lower-case text with its words."""
    return _NUMERAL.sub(lambda match: f" {_spell(match)} ", text)


def cardinal(number: int) -> str:
    if number < 20:
        return _SMALL[number]
    if number < 100:
        head, rest = _TENS[number // 10 - 2], number % 10
    else:
        power = next(power for power in _POWERS if number >= power)
        head, rest = f"{cardinal(number // power)} {_POWERS[power]}", number % power
    return f"{head} {cardinal(rest)}" if rest else head


def _spell(match: re.Match[str]) -> str:
    if match["currency"]:
        power = match["power"] or _SHORT_POWERS.get(match["short_power"])
        return _money(match["amount"], match["currency"], power)
    if match["hour"]:
        half_day = " ".join(filter(str.isalpha, match["half_day"] or ""))
        on_the_hour = "" if half_day else "o'clock"
        return f"{_pair(int(match['hour']), int(match['minute']), on_the_hour)} {half_day}"
    if match["fraction"]:
        return _FRACTIONS[match["fraction"]]
    numeral, unit = match["decimal"] or match["whole"], match["unit"] or ""
    if unit in _CURRENCIES:
        words = _money(numeral, unit, None)
    elif match["ordinal"]:
        head, _, last = _number(numeral).rpartition(" ")
        words = f"{head} {_ORDINALS.get(last) or re.sub('y$', 'ie', last) + 'th'}"
    else:
        words = _year(numeral) or _number(numeral)
        if match["plural"]:
            words = re.sub("(?<=x)$", "e", re.sub("y$", "ie", words)) + "s"
        words += " " + " ".join(unit)
    return f"minus {words}" if match["minus"] else words


def _number(numeral: str) -> str:
    whole, _, decimals = numeral.replace(",", "").partition(".")
    # Codes, such as 007 or a telephone number, are said digit by digit.
    is_code = whole.startswith("0") or len(whole) > (_MAX_DIGITS if "," in numeral else 9)
    words = _digits(whole) if is_code or not whole else cardinal(int(whole))
    return f"{words} point {_digits(decimals)}" if decimals else words


def _digits(digits: str) -> str:
    return " ".join(_SMALL[int(digit)] for digit in digits)


def _year(numeral: str) -> str | None:
    if re.fullmatch(r"1[1-9]\d\d|20[1-9]\d", numeral):
        return _pair(int(numeral[:2]), int(numeral[2:]), "hundred")
    return None


def _pair(first: int, second: int, for_zero: str) -> str:
    """Two numbers said in a row, as in a year or a time of day."""
    tail = for_zero if second == 0 else ("oh " if second < 10 else "") + cardinal(second)
    return f"{cardinal(first)} {tail}"


def _money(amount: str, symbol: str, power: str | None) -> str:
    one, many, one_small, many_small = _CURRENCIES[symbol]
    whole, _, decimals = amount.partition(".")
    if power or len(decimals) not in (0, 2):
        return f"{_number(amount)} {power or ''} {many}"
    large = f"{_number(whole)} {one if whole == '1' else many}"
    cents = int(decimals or 0)
    if not cents:
        return large
    small = f"{cardinal(cents)} {one_small if cents == 1 else many_small}"
    return small if whole in ("", "0") else f"{large} {small}"
