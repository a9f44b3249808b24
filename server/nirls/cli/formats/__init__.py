"""The forms of a lint report. Each is a module with `write(reports)`, imported only when chosen."""

FOR_CI = ("sarif", "gitlab", "github", "junit")
