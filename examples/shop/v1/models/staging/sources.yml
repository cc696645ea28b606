version: 2

sources:
  - name: shop
    database: "{{ var('shop_database', target.database) }}"
    schema: "{{ var('shop_schema', 'shop_raw') }}"
    tables:
      - name: customers
        columns:
          - name: id
          - name: company
          - name: country
      - name: products
        columns:
          - name: id
          - name: sku
          - name: title
          - name: category
          - name: price_cents
      - name: orders
        columns:
          - name: id
          - name: customer_id
          - name: status
          - name: ordered_at
      - name: order_lines
        columns:
          - name: id
          - name: order_id
          - name: line_number
          - name: product_id
          - name: quantity
          - name: price_cents
