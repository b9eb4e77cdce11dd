format: jb-book
root: book/index
parts:
  - caption: Before you start
    chapters:
      - file: book/book-and-paper
  - caption: The paper
    chapters:
      - file: book/1-introduction
      - file: book/2-notation
      - file: book/3-asymptotic
        sections:
          - file: book/3-1-decay
          - file: book/3-1-remarks
          - file: book/3-2-distributions
          - file: book/3-3-noise
      - file: book/4-finite-samples
      - file: book/5-1-experiments
      - file: book/5-2-discussion
  - caption: Appendix
    chapters:
      - file: book/a-1-oracle
      - file: book/a-2-projections
      - file: book/a-3-threshold
  - caption: Beyond the paper
    chapters:
      - file: book/6-certificate
      - file: book/7-1-baselines
      - file: book/7-2-bias
      - file: book/7-3-greedy
      - file: book/7-4-limits
      - file: book/7-5-original
      - file: book/7-6-image
      - file: book/7-7-random-start
      - file: book/8-your-own
  - caption: Teaching
    chapters:
      - file: book/coursework
  - caption: Reference
    chapters:
      - file: book/verification
      - file: book/reference
      - file: book/bibliography
