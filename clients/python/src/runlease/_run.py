import json
from typing import Any, Generic, cast

from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypeVar

from . import models
from .errors import ResultTypeError, RunNotCompletedError

Result = TypeVar("Result", default=Any)


class Run(models.Run, Generic[Result]):
    """A run's record. A run that fails raises nothing: see `state`, `error_code` and `error`."""

    result: Result | None = None

    def result_or_raise(self) -> Result:
        if self.state == "completed":
            return cast(Result, self.result)
        error = RunNotCompletedError(
            f"{self.run_ref} has no result: it is {self.state}. {self.error or ''}".strip()
        )
        error.run = self
        raise error


def with_result(run: Run[Any], result_type: type[Result] | None) -> Run[Result]:
    if result_type is None or run.state != "completed":
        return run
    try:
        # As JSON, so that a strict type takes a date from its text.
        run.result = TypeAdapter(result_type).validate_json(json.dumps(run.result))
    except ValidationError as cause:
        error = ResultTypeError(f"The result of {run.run_ref} does not fit result_type. {cause}")
        error.run = run
        raise error from cause
    return run
