/**
 * The rules that a run follows for life, chosen by the release that submitted it.
 *
 * 1. The opening message has the attachments first and the schema last. The answer is the last text block.
 * 2. The opening message goes from most shared to least. The answer may span text blocks.
 */
export type Form = 1 | 2;

export const FORMS: Form[] = [1, 2];
export const CURRENT_FORM: Form = 2;

/**
 * Each form has a pool of its own in Redis. A worker of an older release reads no queue of a later form, and
 * older scripts, which take the name as it stands, keep a run in its own. No pool's name can hold an `@`.
 */
export const storedPool = (pool: string, form: Form) => (form === 1 ? pool : `${pool}@${form}`);

export const poolOf = (stored: string) => stored.replace(/@\d+$/, "");
export const formOf = (stored: string) => Number(/@(\d+)$/.exec(stored)?.[1] ?? 1) as Form;
