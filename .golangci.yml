version: "2"
run:
  tests: true
  build-tags: [slow]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - forbidigo
    - gocognit
    - gocritic
    - intrange
    - lll
    - misspell
    - nestif
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      # Output goes through a buffer, whose Flush reports any failure.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    forbidigo:
      forbid:
        - pattern: ^os\.Rename$
          msg: use fsx.Rename, which waits on Windows for a file that is open
    gocognit:
      min-complexity: 30
    lll:
      line-length: 140
    nestif:
      min-complexity: 6
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      - linters: [forbidigo, gocognit, lll, nestif]
        path: _test\.go$
      # Deferred clean-up of what was only read, or has been synced already.
      - linters: [errcheck]
        source: 'defer .*(Close\(\)|os\.Remove)'
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
