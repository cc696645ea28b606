version: 2

models:
  - name: dim_customers
    description: One row per customer.
    columns:
      - name: customer_id
        data_tests: [unique, not_null]
      - name: total_spent
        description: The sum of the customer's order lines; zero before the first order.

  - name: dim_products
    description: One row per product.
    columns:
      - name: product_id
        data_tests: [unique, not_null]

  - name: fct_order_lines
    description: One row per line of an order that was not cancelled.
    columns:
      - name: order_line_id
        data_tests: [unique, not_null]
      - name: customer_id
        data_tests:
          - relationships:
              arguments:
                to: ref('dim_customers')
                field: customer_id
      - name: product_id
        data_tests:
          - relationships:
              arguments:
                to: ref('dim_products')
                field: product_id
