name: shop
profile: shop

vars:
  payment_methods: [card, cash]
