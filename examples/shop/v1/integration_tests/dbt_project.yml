name: shop_integration_tests
version: 1.0.0
config-version: 2
profile: shop_integration_tests

vars:
  # The sources look where the seeds land.
  shop_schema: shop_fixtures
