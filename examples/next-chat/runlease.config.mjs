export default {
  tools: [
    {
      name: "find_orders",
      description: "List the customer's orders",
      inputSchema: { type: "object", properties: {} },
      onCrash: "retry",
      // The user comes from the token, so no message can ask for someone else's orders.
      execute: (_, { userId }) => [{ orderId: "A-1001", customer: userId, state: "shipped" }],
    },
  ],
  agents: [
    { name: "support", system: "You are a web shop's support desk.", tools: ["find_orders", "ask_user"] },
    {
      name: "triage",
      task: "Which team should take this ticket?",
      inputSchema: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
      resultSchema: { enum: ["billing", "shipping", "product"] },
    },
  ],
};
