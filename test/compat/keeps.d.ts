/**
 * `true` if a program that was written against `Old` still compiles against `New`: each property is still there,
 * and each function takes what it took. New properties and new members of a union are additions.
 */
export type Keeps<Old, New, Depth extends 0[] = []> = Depth["length"] extends 6
  ? true
  : 0 extends 1 & (Old | New)
    ? true
    : [Extract<New, undefined>] extends [Extract<Old, undefined>]
      ? All<
          Old extends unknown ? Some<New extends unknown ? KeepsOne<Old, New, [...Depth, 0]> : never> : never
        >
      : false;

type All<Answers> = false extends Answers ? false : true;
type Some<Answers> = true extends Answers ? true : false;

type KeepsOne<Old, New, Depth extends 0[]> = Old extends (...args: infer OldArgs) => infer OldResult
  ? New extends (...args: infer NewArgs) => infer NewResult
    ? All<Keeps<OldResult, NewResult, Depth> | Takes<OldArgs, NewArgs, Depth>>
    : false
  : Old extends PromiseLike<infer Value>
    ? Keeps<Value, Awaited<New>, Depth>
    : Old extends readonly (infer Item)[] | AsyncIterable<infer Item>
      ? New extends readonly (infer NewItem)[] | AsyncIterable<infer NewItem>
        ? Keeps<Item, NewItem, Depth>
        : false
      : Old extends object
        ? All<
            {
              [Name in keyof Old]-?: Name extends keyof New ? Keeps<Old[Name], New[Name], Depth> : false;
            }[keyof Old]
          >
        : Old extends New
          ? true
          : false;

/** The same for what a program passes in. A callback is called with values that `Keeps` must hold for. */
type Takes<Old, New, Depth extends 0[]> = [Old] extends [New]
  ? true
  : Depth["length"] extends 6
    ? true
    : All<Old extends New ? true : Some<New extends unknown ? TakesOne<Old, New, [...Depth, 0]> : never>>;

type TakesOne<Old, New, Depth extends 0[]> = Old extends (...args: infer OldArgs) => infer OldResult
  ? New extends (...args: infer NewArgs) => infer NewResult
    ? All<Keeps<OldArgs, NewArgs, Depth> | Takes<OldResult, NewResult, Depth>>
    : false
  : Old extends object
    ? All<
        | (Exclude<keyof Old, keyof New> extends never ? true : false)
        | { [Name in keyof New]-?: TakesAt<Old, New, Name, Depth> }[New extends readonly unknown[]
            ? number & keyof New
            : keyof New]
      >
    : false;

type TakesAt<Old, New, Name extends keyof New, Depth extends 0[]> = Name extends keyof Old
  ? Takes<Old[Name], New[Name], Depth>
  : undefined extends New[Name]
    ? true
    : false;
