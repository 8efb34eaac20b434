import canonicalize from "canonicalize";

/** The RFC 8785 form. */
export const canonicalJson = (value: unknown) => canonicalize(value) ?? "null";
