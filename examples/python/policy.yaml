default: ask
tools:
  # The agent says so too, but only what the server's policy says can be relied on.
  refund: { effects: [spend], risk: high }
rules:
  - name: small refunds
    allow: { tool: refund, when: args.amount > 0 && args.amount <= 50 }
