name: shop
version: 2.0.0
config-version: 2
require-dbt-version: [">=1.10.5", "<2.0.0"]

models:
  shop:
    staging:
      +materialized: view
    marts:
      +materialized: table
