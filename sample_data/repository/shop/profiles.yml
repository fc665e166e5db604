shop:
  target: prod
  outputs:
    prod:
      type: postgres
      schema: analytics
      dbname: "{{ env_var('SHOP_DATABASE') }}"
      password: "{{ env_var('SHOP_PASSWORD') }}"
