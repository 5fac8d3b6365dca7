"""Sizes of the units that convert into each other. Their spellings are in the language files."""

from fractions import Fraction

_SIZES = {
    "length": {
        "mm": "0.001", "cm": "0.01", "dm": "0.1", "m": "1", "km": "1000",
        "in": "0.0254", "ft": "0.3048", "yd": "0.9144", "mi": "1609.344",
    },
    "mass": {"mg": "0.001", "g": "1", "kg": "1000", "oz": "28.349523125", "lb": "453.59237"},
    "volume": {"ml": "0.001", "l": "1", "gal": "3.785411784"},
    "time": {"s": "1", "min": "60", "h": "3600", "day": "86400", "week": "604800"},
    "calendar": {"month": "1", "year": "12"},
    "speed": {"m/s": "1", "km/h": "5/18", "mph": "0.44704"},
    "dollars": {"cent": "0.01", "dollar": "1"},
    "yuan": {"jiao": "0.1", "yuan": "1"},
    "roubles": {"kopeck": "0.01", "rouble": "1"},
    "baht": {"satang": "0.01", "baht": "1"},
}  # fmt: skip
_KINDS = {unit: kind for kind, sizes in _SIZES.items() for unit in sizes}
_SPLIT_INTO_CENTS = frozenset({"euro", "ringgit", "real", "peso", "shilling"})


def ratio(unit: str, other: str) -> Fraction | None:
    """How many of `other` make one `unit`; None if they measure different things."""
    if unit == other:
        return Fraction(1)
    if {unit, other} - _SPLIT_INTO_CENTS == {"cent"}:
        return Fraction(100) if other == "cent" else Fraction(1, 100)
    (base, _, power), (other_base, _, other_power) = unit.partition("^"), other.partition("^")
    kind = _KINDS.get(base)
    if kind is None or kind != _KINDS.get(other_base) or power != other_power:
        return None
    return (Fraction(_SIZES[kind][base]) / Fraction(_SIZES[kind][other_base])) ** int(power or 1)
