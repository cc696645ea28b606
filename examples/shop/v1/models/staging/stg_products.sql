select
    id as product_id,
    {{ shop.clean_code('sku') }} as sku,
    title as product_name,
    category,
    {{ shop.cents_to_amount('price_cents') }} as list_price
from {{ source('shop', 'products') }}
