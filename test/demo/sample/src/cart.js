// Prices are in cents.

export function subtotal(items) {
  return items.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
}

export function total(items, coupon) {
  const sum = subtotal(items);
  if (!coupon) return sum;
  return Math.round(sum * (1 - coupon.percent));
}
