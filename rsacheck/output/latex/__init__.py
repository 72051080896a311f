"""LaTeX that pdfLaTeX compiles with `amsmath`, `longtable` and the T1 encoding."""
