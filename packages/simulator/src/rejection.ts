import { HTTP_STATUS } from "@runlease/contract";

const ERROR_TYPES: Record<number, string> = {
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  408: "timeout_error",
  413: "request_too_large",
  429: "rate_limit_error",
  504: "timeout_error",
  529: "overloaded_error",
};

export const errorTypeOf = (status: number) =>
  ERROR_TYPES[status] ?? (status >= 500 ? "api_error" : "invalid_request_error");

/** A request that the service would turn away. It becomes an HTTP error, and never leaves the server. */
export class Rejection extends Error {
  readonly status: number;

  constructor(message: string, status: number = HTTP_STATUS.INVALID_INPUT) {
    super(message);
    this.status = status;
  }
}
