version: 2

models:
  - name: stg_orders
    description: One row per order, cancelled ones included.
    columns:
      - name: order_id
        data_tests: [unique, not_null]
      - name: status
        data_tests:
          - accepted_values:
              arguments:
                values: [placed, shipped, cancelled]
