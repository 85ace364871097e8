interface CartItem {
  sku: string;
  priceInCents: number;
  quantity: number;
}

export class Cart {
  private readonly items = new Map<string, CartItem>();

  add(sku: string, priceInCents: number, quantity = 1): void {
    if (quantity <= 0) {
      throw new RangeError("Quantity must be positive");
    }
    const existing = this.items.get(sku)?.quantity ?? 0;
    this.items.set(sku, { sku, priceInCents, quantity: existing + quantity });
  }

  // Work in whole cents to avoid floating point errors
  total(discountPercent = 0): number {
    const subtotal = [...this.items.values()].reduce(
      (sum, item) => sum + item.priceInCents * item.quantity,
      0,
    );
    return Math.round(subtotal * (1 - discountPercent / 100));
  }
}
