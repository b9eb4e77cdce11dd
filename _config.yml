title: When does K-SVD identify a dictionary?
author: The ksvdlib authors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [_build, ".*", "**/.*"]

execute:
  execute_notebooks: cache
  timeout: 600
  stderr_output: error

parse:
  myst_enable_extensions: [amsmath, colon_fence, dollarmath]

# Leave these empty to take them from the workflow or from the git remote.
repository:
  url: ""
  branch: ""

launch_buttons:
  binderhub_url: https://mybinder.org
  notebook_interface: jupyterlab

latex:
  latex_engine: xelatex
  # ksvdbook/publishing/pdf.py arranges the pages. Jupyter Book's own way would number them anew.
  use_jupyterbook_latex: false
  latex_documents:
    targetname: ksvd-book.tex

bibtex_bibfiles: [book/references.bib]

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx-mathjax-offline
    - ksvdbook.publishing
  config:
    autodoc_typehints: none
    # The reference describes the estimator, and the book builds without scikit-learn.
    autodoc_mock_imports: [sklearn]
    autodoc_member_order: bysource
    bibtex_cite_id: "{key}"
    bibtex_default_style: plain
    default_role: code
    html_context: {default_mode: auto}
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_js_files: [explore.js]
    myst_heading_anchors: 3
    napoleon_use_param: false
    napoleon_use_rtype: false
    napoleon_custom_sections: [[Attributes, params_style]]
    nb_execution_raise_on_error: true
    nb_ipywidgets_js: {}
    nb_merge_streams: true
