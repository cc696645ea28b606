select
    product_id,
    sku,
    product_name,
    coalesce(category, 'other') as category,
    list_price
from {{ ref('stg_products') }}
