"""The shape of what a report says first."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Answer:
    question: str
    short: str
    text: str


@dataclass(frozen=True)
class Brief:
    headline: str
    cautions: tuple[str, ...]
    answers: tuple[Answer, ...]
