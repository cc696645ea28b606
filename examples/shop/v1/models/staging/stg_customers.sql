select
    id as customer_id,
    company as customer_name,
    {{ shop.clean_code('country') }} as country_code
from {{ source('shop', 'customers') }}
