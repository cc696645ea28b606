select
    id as order_line_id,
    order_id,
    line_number,
    product_id,
    quantity,
    {{ shop.cents_to_amount('price_cents') }} as unit_price
from {{ source('shop', 'order_lines') }}
