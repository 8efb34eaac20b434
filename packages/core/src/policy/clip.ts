/** Bounds text that is quoted in a message. The provider refuses half of a surrogate pair, so none is left. */
export const clip = (text: string, maxChars: number) =>
  (text.length > maxChars ? `${text.slice(0, maxChars)}…` : text).toWellFormed();
