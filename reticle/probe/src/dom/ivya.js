// What the probe uses of ivya. A `require` of the package itself would bundle all of it, for every new tab to parse.

export {
  beginAriaCaches,
  endAriaCaches,
  getAriaLabelledByElements,
  getAriaRole,
  getElementAccessibleName,
} from "ivya/utils";
