// An ESLint rule: a file may import only from its own tree and from the shared folder.
// It searches the text, because `no-restricted-imports` does not see the imports in JSDoc comments.

import { existsSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";

export const SHARED = "extension/shared/";
export const EXPLORER = "server/ripplerank_server/web/";

export const importDirections = {
  create: (context) => ({
    Program() {
      const { filename, sourceCode } = context;
      const tree = [SHARED, "extension/", EXPLORER].find((root) => relative("", filename).startsWith(root));
      for (const { 1: path, index } of sourceCode.text.matchAll(/\b(?:from |import[ (])"([^"]+\.js)"/g)) {
        const target = relative("", resolve(dirname(filename), path));
        // The server offers the shared folder to the explorer as `shared/`.
        if (target.startsWith(tree) && existsSync(target.replace(`${EXPLORER}shared/`, SHARED))) continue;
        const message = `${path} is not a file in ${tree}. Put shared code in ${SHARED}.`;
        context.report({ loc: sourceCode.getLocFromIndex(index), message });
      }
    },
  }),
};
