# conda env create -f environment.yml && conda activate labkit
name: labkit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.13 # as in pyproject.toml
  - pip
  - pip:
      # pyproject.toml is the one list of dependencies; its "test" extra holds the test tools.
      - --editable .[test]
