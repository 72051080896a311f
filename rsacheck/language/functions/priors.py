"""The families of priors that an entry of `fit` can name. Each works in any arithmetic."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Final

from flint import fmpq

from rsacheck.arithmetic.interface import Arithmetic
from rsacheck.arithmetic.primitives.gamma_cdf import GAMMA_CDF
from rsacheck.arithmetic.primitives.lgamma import LGAMMA
from rsacheck.arithmetic.primitives.normal_cdf import NORMAL_CDF
from rsacheck.language.functions.statistics import beta_cdf

_MAY_BE_NEGATIVE = ("mean", "low", "high")


class Family(ABC):
    """`x` is within the support, and the arguments are `checked`."""

    name: str
    arguments: tuple[str, ...]
    support: tuple[int | None, int | None] = 0, None

    def checked(self, numbers: Arithmetic, given: Sequence[Any]) -> list[Any]:
        return [
            numbers.number(x)
            if name in _MAY_BE_NEGATIVE
            else numbers.positive(x, f"the {name} of {self.name}")
            for name, x in zip(self.arguments, given, strict=True)
        ]

    def ends(self, *given: Any) -> tuple[Any, Any]:
        """Of its support. None is no end."""
        return self.support

    @abstractmethod
    def log_density(self, numbers: Arithmetic, x: Any, /, *given: Any) -> Any: ...

    @abstractmethod
    def cdf(self, numbers: Arithmetic, x: Any, /, *given: Any) -> Any: ...

    @abstractmethod
    def in_scipy(self, stats: Any, /, *given: float) -> Any: ...


class _Uniform(Family):
    name, arguments = "uniform", ("low", "high")

    def checked(self, numbers: Arithmetic, given: Sequence[Any]) -> list[Any]:
        numbers.positive(numbers.subtract(given[1], given[0]), "high - low in uniform")
        return super().checked(numbers, given)

    def ends(self, *given: Any) -> tuple[Any, Any]:
        return given[0], given[1]

    def log_density(self, numbers: Arithmetic, x: Any, /, *given: Any) -> Any:
        return numbers.negate(numbers.log(numbers.subtract(given[1], given[0])))

    def cdf(self, numbers: Arithmetic, x: Any, /, *given: Any) -> Any:
        return numbers.divide(*(numbers.subtract(each, given[0]) for each in (x, given[1])))

    def in_scipy(self, stats: Any, /, *given: float) -> Any:
        return stats.uniform(given[0], given[1] - given[0])


class _Normal(Family):
    name, arguments = "normal", ("mean", "sd")
    support: tuple[int | None, int | None] = None, None

    def log_density(self, numbers: Arithmetic, x: Any, /, *given: Any) -> Any:
        mean, sd = given
        square = numbers.power(numbers.divide(numbers.subtract(x, mean), sd), 2)
        doubled = numbers.add((square, numbers.log(numbers.multiply(2, numbers.pi()))))
        return numbers.subtract(numbers.multiply(fmpq(-1, 2), doubled), numbers.log(sd))

    def cdf(self, numbers: Arithmetic, x: Any, /, *given: Any) -> Any:
        return numbers.apply(NORMAL_CDF, numbers.divide(numbers.subtract(x, given[0]), given[1]))

    def in_scipy(self, stats: Any, /, *given: float) -> Any:
        return stats.norm(*given)


class _HalfNormal(Family):
    name, arguments = "half_normal", ("sd",)

    def log_density(self, numbers: Arithmetic, x: Any, /, *given: Any) -> Any:
        return numbers.add((NORMAL.log_density(numbers, x, 0, *given), numbers.log(2)))

    def cdf(self, numbers: Arithmetic, x: Any, /, *given: Any) -> Any:
        return numbers.subtract(numbers.multiply(2, NORMAL.cdf(numbers, x, 0, *given)), 1)

    def in_scipy(self, stats: Any, /, *given: float) -> Any:
        return stats.halfnorm(0, *given)


class _LogNormal(Family):
    name, arguments = "lognormal", ("mean", "sd")

    def log_density(self, numbers: Arithmetic, x: Any, /, *given: Any) -> Any:
        return numbers.subtract(NORMAL.log_density(numbers, numbers.log(x), *given), numbers.log(x))

    def cdf(self, numbers: Arithmetic, x: Any, /, *given: Any) -> Any:
        return NORMAL.cdf(numbers, numbers.log(x), *given)

    def in_scipy(self, stats: Any, /, *given: float) -> Any:
        return stats.lognorm(given[1], scale=math.exp(min(given[0], 700)))


def _log_of_power(numbers: Arithmetic, x: Any, shape: Any) -> Any:
    """log(x^(shape - 1) / Γ(shape))"""
    power = numbers.multiply(numbers.subtract(shape, 1), numbers.log(x))
    return numbers.subtract(power, numbers.apply(LGAMMA, shape))


class _Gamma(Family):
    name = "gamma"
    arguments: tuple[str, ...] = ("shape", "rate")

    def log_density(self, numbers: Arithmetic, x: Any, /, *given: Any) -> Any:
        scaled = numbers.multiply(given[-1], x)
        rising = _log_of_power(numbers, scaled, given[0]) if given[1:] else 0
        return numbers.add((rising, numbers.log(given[-1]), numbers.negate(scaled)))

    def cdf(self, numbers: Arithmetic, x: Any, /, *given: Any) -> Any:
        return numbers.apply(GAMMA_CDF, numbers.multiply(given[-1], x), (1, *given)[-2])

    def in_scipy(self, stats: Any, /, *given: float) -> Any:
        return stats.gamma((1, *given)[-2], scale=1 / given[-1])


class _Exponential(_Gamma):
    name, arguments = "exponential", ("rate",)


class _Beta(Family):
    name, support = "beta", (0, 1)
    arguments: tuple[str, ...] = ("a", "b")

    def log_density(self, numbers: Arithmetic, x: Any, /, *given: Any) -> Any:
        sides = zip((x, numbers.subtract(1, x)), given, strict=True)
        powers = (_log_of_power(numbers, side, shape) for side, shape in sides)
        return numbers.add((*powers, numbers.apply(LGAMMA, numbers.add(given))))

    def cdf(self, numbers: Arithmetic, x: Any, /, *given: Any) -> Any:
        return beta_cdf(numbers, x, *given)

    def in_scipy(self, stats: Any, /, *given: float) -> Any:
        return stats.beta(*given)


class _Dirichlet(_Beta):
    """Each share's part of what the earlier ones leave has a beta distribution."""

    name, arguments = "dirichlet", ("concentration",)


NORMAL, LOGNORMAL, BETA, DIRICHLET = _Normal(), _LogNormal(), _Beta(), _Dirichlet()
FAMILIES: Final[dict[str, Family]] = {
    each.name: each
    for each in (
        _Uniform(),
        NORMAL,
        _HalfNormal(),
        LOGNORMAL,
        _Gamma(),
        _Exponential(),
        BETA,
        DIRICHLET,
    )
}
