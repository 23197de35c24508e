import type { Loading } from "./loading.js";
import { formatVersion, majorOf } from "./versions.js";

/** The packages of a library that suit this machine's driver. */
export interface LibraryPackages {
  /** The major version of CUDA that they are for. It is later than the driver's if no edition suits that. */
  readonly cuda: number;
  /** Its name on conda-forge. */
  readonly conda: string;
  /** A requirement for pip, such as `nvidia-cufft~=12.0`. */
  readonly pip: string;
}

/** `undefined` for a library that comes with the driver. `driver` is the driver's version, if there is one. */
export function packagesFor({ packages, editions }: Loading, driver = Infinity): LibraryPackages | undefined {
  const { cuda, pip } = editions.find(({ cuda }) => cuda <= majorOf(driver)) ?? editions[editions.length - 1];
  return packages && pip ? { cuda, conda: packages.conda, pip } : undefined;
}

export function howToInstall(loading: Loading, variable: string, driver = Infinity): string {
  const packages = packagesFor(loading, driver);
  if (!packages) {
    return `Install NVIDIA's driver for CUDA 12.4 or later (start a container with \`--gpus all\`), or set ${variable} to the file.`;
  }
  const { cuda, conda, pip } = packages;
  const commands = `\`conda install -c conda-forge ${conda} cuda-version=${cuda}\` or \`pip install ${pip}\``;
  if (loading.numbering === "separate") return `Run ${commands}. If you have it, set ${variable} to the file.`;
  const first =
    cuda <= majorOf(driver)
      ? "Install"
      : `Update the driver, which supports only CUDA ${formatVersion(driver)}. Then install`;
  return `${first} the CUDA ${cuda} toolkit, or run ${commands}. If you have it, set CUDA_HOME to its toolkit or ${variable} to the file.`;
}
