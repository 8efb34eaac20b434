from collections.abc import Mapping
from typing import Any, Literal

from pydantic import ConfigDict
from pydantic.alias_generators import to_camel
from standardwebhooks.webhooks import EmptyWebhookSecretError, Webhook, WebhookVerificationError

from ._model import Model
from .errors import InvalidInputError, SignatureError
from .models import WaitingFor


class CallbackData(Model):
    model_config = ConfigDict(alias_generator=to_camel)

    run_ref: str
    root_ref: str | None = None
    space: str
    state: str
    error_code: str | None = None
    waiting_for: WaitingFor | None = None
    metadata: Any = None


class CallbackEvent(Model):
    type: Literal["run.finished", "run.waiting"] | str
    timestamp: str
    data: CallbackData


def verify_callback(body: bytes | str, headers: Mapping[str, str], secret: str) -> CallbackEvent:
    """Checks a callback's signature and age. `body` is the request's, exactly as it came."""
    if not isinstance(body, bytes | bytearray | str):
        raise InvalidInputError("body: must be the request's bytes as they came, and not its parsed JSON.")
    try:
        webhook = Webhook(secret.strip())
    except (ValueError, EmptyWebhookSecretError, AttributeError) as error:
        raise InvalidInputError("secret: must be the value of RUNLEASE_WEBHOOK_SECRET.") from error
    try:
        webhook.verify(body, dict(headers.items()), json_parse=False)
    except WebhookVerificationError as error:
        raise SignatureError(f"The callback is refused: {error}.") from error
    return CallbackEvent.model_validate_json(body)
