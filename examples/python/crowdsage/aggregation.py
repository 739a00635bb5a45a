"""Takes the place of `DawidSkene` in crowd-kit's module of this name."""

from typing import Any, Self

import numpy as np
import pandas as pd

from crowdsage._aggregate import Aggregator
from crowdsage._layout import as_frame
from crowdsage._messages import count

__all__ = ["DawidSkene"]

# Under "assign", each column of a worker's matrix of probabilities stands for this many answers.
_ASSIGNED_ANSWERS = 100


class DawidSkene(Aggregator):
    """`Aggregator` with the arguments and names of crowd-kit's class.

    It runs `pooled`, and not Dawid and Skene's model, so its numbers are its own. `n_iter` limits the passes, and
    `tol` has no effect. `initial_error` counts as quiz answers. Every label is a class as it stands, "|" and all.
    """

    _item, _annotator = "task", "worker"
    tol: float = 1e-5
    initial_error_strategy: str | None = None
    loss_history_: list[float]
    """How far each pass moved the probabilities."""

    def __init__(
        self, n_iter: int = 100, tol: float = 1e-5, initial_error_strategy: str | None = None, **options: Any
    ) -> None:
        super().__init__(max_iterations=max(count("n_iter", n_iter), 1), **options)
        if initial_error_strategy not in {None, "assign", "addition"}:
            raise ValueError(f"initial_error_strategy is {initial_error_strategy!r}; it must be assign or addition")
        self.tol, self.initial_error_strategy = tol, initial_error_strategy

    @property
    def n_iter(self) -> int:
        """The most passes."""
        return int(self._settings["max_iterations"])

    def fit(  # type: ignore[override]
        self, data: Any = None, true_labels: object = None, initial_error: pd.DataFrame | None = None, **inputs: Any
    ) -> Self:
        """Infer the labels from the columns task, worker and label. `true_labels` is a series by task."""
        if data is not None and {"task", "worker", "label"} <= set((data := as_frame(data, "data")).columns):
            data = data[["task", "worker", "label"]]
        inputs = {"known": true_labels, "separator": None, "allow": "all", "raw": True} | inputs
        if initial_error is not None and self.initial_error_strategy is not None:
            inputs["quiz_answers"] = self._history(initial_error, as_frame(data, "data")["worker"])
        changes: list[float] = []
        progress = self._progress

        def keep_change(iteration: int, change: float) -> None:
            changes.append(change)
            if progress is not None:
                progress(iteration, change)

        self._progress = keep_change
        try:
            super().fit(data, inputs.pop("priors", None), **inputs)
        finally:
            self._progress = progress
        self.loss_history_ = changes
        return self

    def _history(self, errors: pd.DataFrame, workers: pd.Series) -> pd.DataFrame:
        """A row for each answer that the matrices count."""
        errors = errors[errors.index.get_level_values(0).isin(workers)].fillna(0)
        if self.initial_error_strategy == "assign":
            if not workers.isin(errors.index.get_level_values(0)).all():
                raise ValueError("All workers in data must be in initial_error for the strategy assign")
            if not np.allclose(errors.groupby(level=0).sum(), 1):
                raise ValueError("The sum of each worker's error matrix in initial_error should be 1.0")
            errors = errors * _ASSIGNED_ANSWERS
        times = errors.to_numpy(dtype=float).round().astype(np.int64).ravel()
        rows, columns = np.divmod(np.repeat(np.arange(len(times)), times), errors.shape[1])
        answers = errors.index.take(rows).to_frame(index=False, name=["annotator", "answer"])
        return answers.assign(truth=errors.columns.take(columns))

    def _order_of_data(self) -> Any:
        items = self._state().result.index
        places = items.get_indexer(self._state().values["items"].unique())
        return places[places >= 0] if (places >= 0).sum() == len(items) else np.arange(len(items))

    @property
    def labels_(self) -> pd.Series:
        """Each task's likeliest class, in the order of the data."""
        labels = super().labels_.take(self._order_of_data())
        return pd.Series(dtype=float, name="agg_label") if labels.empty else pd.Series(labels)

    @property
    def probas_(self) -> pd.DataFrame:
        """Every task's probability of every class, in the order of the data."""
        return pd.DataFrame() if self._state().result.empty else self._dense(self._order_of_data())

    @property
    def priors_(self) -> pd.Series:
        """The expected share of the tasks that each class has."""
        return pd.Series(dtype=float, name="prior") if self.labels_.empty else super().priors_

    @property
    def errors_(self) -> pd.DataFrame:
        """For each worker and answer, its probability under each true class."""
        return pd.DataFrame() if self.labels_.empty else super().errors_.rename_axis(columns=None)

    def fit_predict(self, data: object = None, *given: Any, **inputs: Any) -> pd.Series:  # type: ignore[override]
        """Take the arguments of `fit`, and return `labels_`."""
        return self.fit(data, *given, **inputs).labels_

    def fit_predict_proba(self, data: object = None, *given: Any, **inputs: Any) -> pd.DataFrame:  # type: ignore[override]
        """Take the arguments of `fit`, and return `probas_`."""
        return self.fit(data, *given, **inputs).probas_

    def __getstate__(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return super().__getstate__() | {"own": own}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        vars(self).update(state.get("own", {}))
