shop_integration_tests:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: fixtures.duckdb
      schema: shop_fixtures
