# These hold faults on purpose.
exclude: ["**/testdata/**", "examples/tea-shop"]
