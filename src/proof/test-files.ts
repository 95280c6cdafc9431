const FOLDER =
  /(?:^|\/)(?:tests?|spec|e2e|cypress|testdata|__(?:tests?|snapshots|mocks|fixtures)__|(?:unit|integration)[-_]?tests?)\//i
/** As in `src/androidTest/` and `Shop.Tests/`. */
const PROJECT = /[a-z.]Tests?\//
const NAMES = [
  /[._](?:test|spec|cy|e2e)(?:-d)?\.(?!md$|ya?ml$|json$|txt$)\w+$/,
  /-(?:test|spec)\.(?:[cm]?[jt]sx?|sh|el)$/,
  /^test[-_].*\.(?:py|rb|c|cc|cpp|lua|sh|R|[cm]?js)$/,
  /^(?:tests?|conftest)\.(?:py|rs|[cm]?[jt]s)$/,
  /(?:[a-z\d](?:Tests?|IT)|^Test[A-Z]\w*)\.(?:java|kt|scala|groovy|cs|fs|php|swift|m)$/,
  /Spec\.(?:scala|groovy|kt|hs)$/,
  /_(?:unittest|tests|SUITE)\.\w+$/,
  /\.(?:snap|bats|feature)$/,
]

/** Whether a file, given by its path in the project, is a test or a test's data. */
export function isTestFile(path: string): boolean {
  const slashed = path.replaceAll("\\", "/")
  const name = slashed.slice(slashed.lastIndexOf("/") + 1)
  const isInFolder = FOLDER.test(slashed) || PROJECT.test(slashed)
  // `spec/` also holds prose.
  return (isInFolder && !/(?:^|\/)spec\/.*\.md$/.test(slashed)) || NAMES.some((pattern) => pattern.test(name))
}
