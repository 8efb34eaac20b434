from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    """An answer of the producer. Fields that a newer one adds are kept, under their names on the wire."""

    model_config = ConfigDict(extra="allow", validate_by_name=True, defer_build=True)
