// Which elements are controls, going by their markup. Build on these selectors; do not write another list.

export const BUTTON_OR_LINK = "a[href], button, [role=button]";
export const FIELD = "input:not([type=hidden]), select, textarea";
/** A control that stands in the page by itself, and is no entry of a list or a menu. */
export const STANDALONE_CONTROL = `${BUTTON_OR_LINK}, ${FIELD}, summary, [role=link], [role=tab], [role=checkbox], [role=switch]`;
/** Anything that a person presses, picks or types into. */
export const CONTROL = `${STANDALONE_CONTROL}, [role=option], [role=menuitem]`;
