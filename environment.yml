# conda env create -f environment.yml && conda activate labkit
name: labkit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.15 # the versions on which the tests are run
  - pip
  - pip:
      # pyproject.toml is the one list of dependencies; its "test" extra holds the test tools.
      - --editable .[test]
