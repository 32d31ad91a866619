// Whether a script is the app's own or a library's, as far as its URL or its name in a source map says.
// tests/sources/test_ownership.py holds `isLibrary` to the daemon's answers.

const INSTALLED =
  /node_modules|(^|\/)(site-packages|dist-packages|__pypackages__|\.?venv\/(bin|lib|lib64|Lib|Scripts))\//;
const DEV_SERVERS_OWN = /next_dist|\/\.vite\/deps|\/@(vite|react-refresh|id)\b|(^|\/)webpack\/(runtime|bootstrap)\b/;
const VENDORED =
  /(^|\/)vendor\/|(^|\/)(chunk-)?vendors?([-.~][^/]*)?\.js$|\.min\.js$|(^|\/)(jquery|htmx|alpine)[^/]*\.js$/;

/**
 * Return whether a package manager or a dev server put the file there. Such a file is never the app's own.
 * @param {string} path
 */
export const isLibrary = (path) => INSTALLED.test(path) || DEV_SERVERS_OWN.test(path);

/**
 * Return whether a file looks like a copy of a library. This is a guess, for choosing a line to blame.
 * @param {string} path With no query.
 */
export const mayBeLibrary = (path) => isLibrary(path) || VENDORED.test(path);
