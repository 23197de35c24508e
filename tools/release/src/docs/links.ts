import { remark } from "remark";
import remarkGfm from "remark-gfm";
import remarkValidateLinks, { type Options } from "remark-validate-links";
import { engine, type Preset } from "unified-engine";

/** Anchors as on GitHub, where `#L3` is a line of a file. */
const options: Options = { repository: false, urlConfig: { headingPrefix: "#", lines: true } };
// Links to the headings of other files are checked only when the engine itself attaches the plugin.
const plugins = [remarkGfm, [remarkValidateLinks, options]] as Preset["plugins"];

/** The pages' relative links that lead to no file or no heading. */
export function findBrokenLinks(pages: string[]): Promise<string[]> {
  return new Promise((resolve, reject) => {
    engine({ processor: remark, plugins, files: pages, out: false, reporter: () => "" }, (error, _code, context) => {
      if (error) return reject(error);
      const files = context?.files ?? [];
      resolve(
        files.flatMap(({ path, messages }) => messages.map(({ line = 1, reason }) => `${path}:${line}: ${reason}`)),
      );
    });
  });
}
