"""Samplers that run in imbalanced-learn, on indicators and standardised numbers."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from imblearn.combine import SMOTEENN
from imblearn.over_sampling import ADASYN, SMOTE, BorderlineSMOTE
from imblearn.under_sampling import TomekLinks

from cohortbench.methods.base import Sampler, Skip
from cohortbench.methods.encoding import encode
from cohortbench.methods.resampling.counting import rare_and_common
from cohortbench.methods.resampling.decoding import as_patients
from cohortbench.methods.sharing import note
from cohortbench.methods.table import Table

# How ADASYN says that it has no row to add. It has no class of error for that.
_NOTHING_TO_ADD = ("Not any neigbours belong to the majority", "No samples will be generated")


class _OnDistinctRows(Sampler):
    """Censoring weights reach a sampler as copies of rows.

    Copies would be each other's nearest neighbours, and so make a patient seem far from the other outcome.
    The library sees each row once, and a row that it keeps or makes is repeated as its source was.
    """

    @abstractmethod
    def _resampled(self, train: Table) -> Table: ...

    def resample(self, train: Table) -> Table:
        if train.groups is not None and train.weights is None:
            described = np.column_stack([train.groups, train.y, train.x])
            _, first, copies = np.unique(described, axis=0, return_index=True, return_counts=True)
            if len(first) < len(train):
                sample = self._resampled(replace(train.rows(first), weights=copies.astype(float)))
                return sample.repeated(sample.row_weights, "copies")
        return self._resampled(train)


@dataclass(frozen=True)
class _Interpolating(_OnDistinctRows):
    """Adds rows of the rarer outcome between patients and their neighbours."""

    neighbours: int
    balance: float

    @abstractmethod
    def _sampler(self, train: Table, neighbours: int, **settings: Any) -> Any: ...

    def _resampled(self, train: Table) -> Table:
        name, (rare, common) = self.spec.name if self.spec else "", rare_and_common(train)
        if len(rare) < 2:
            raise Skip(f"{name} needs at least 2 training rows of each outcome.")
        if len(rare) <= self.neighbours:
            note(
                f"{name} used fewer than {self.neighbours} neighbours, as a training split has so few events."
            )
        weights = train.row_weights
        wanted = max(round(self.balance * weights[common].sum() / weights[rare].mean()) - len(rare), 0)
        sampler = self._sampler(
            train,
            min(self.neighbours, len(rare) - 1),
            sampling_strategy={int(train.y[rare[0]]): len(rare) + wanted},
            random_state=train.seed_for(name),
        )
        z = encode(train)[1]
        try:
            rows, labels = sampler.fit_resample(z, train.y)
        except (RuntimeError, ValueError) as error:
            if not str(error).startswith(_NOTHING_TO_ADD):
                raise
            rows, labels = z, train.y
        if len(np.unique(labels)) < 2:
            note(f"{name} would have left no row of one outcome, so a training split was not resampled.")
            return train
        if np.array_equal(rows, z):
            if wanted:
                note(f"{name} found no row to add in a training split, which was not resampled.")
            return train
        return as_patients(rows, labels, train)


@dataclass(frozen=True)
class Adasyn(_Interpolating):
    """Adaptive synthetic sampling (He et al. 2008)."""

    def _sampler(self, train: Table, neighbours: int, **settings: Any) -> Any:
        return ADASYN(n_neighbors=neighbours, **settings)


@dataclass(frozen=True)
class BorderlineSmote(_Interpolating):
    """Borderline-SMOTE1 (Han, Wang and Mao 2005)."""

    border: int

    def _sampler(self, train: Table, neighbours: int, **settings: Any) -> Any:
        return BorderlineSMOTE(
            k_neighbors=neighbours, m_neighbors=min(self.border, len(train) - 1), **settings
        )


@dataclass(frozen=True)
class SmoteEnn(_Interpolating):
    """SMOTE, then Wilson's edited nearest neighbours (Batista, Prati and Monard 2004)."""

    def _sampler(self, train: Table, neighbours: int, **settings: Any) -> Any:
        return SMOTEENN(smote=SMOTE(k_neighbors=neighbours, **settings))


@dataclass(frozen=True)
class Tomek(_OnDistinctRows):
    """Leaves out the commoner outcome's side of each Tomek link (Tomek 1976)."""

    def _resampled(self, train: Table) -> Table:
        links = TomekLinks(sampling_strategy=[int(train.y[rare_and_common(train)[1][0]])])
        links.fit_resample(encode(train)[1], train.y)
        return train.rows(links.sample_indices_)
