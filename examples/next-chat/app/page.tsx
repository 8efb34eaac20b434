"use client";

import { useEffect, useState } from "react";
import { Chat } from "./chat";
import type { Connection } from "./connection";
import { connect } from "./connection";

export default function Page() {
  const [connection, setConnection] = useState<Connection | "failed">();
  useEffect(() => void connect().then(setConnection, () => setConnection("failed")), []);
  return (
    <main>
      <h1>Support</h1>
      {connection === "failed" ? (
        <p role="alert">The chat is not available. Please reload the page.</p>
      ) : (
        connection && <Chat connection={connection} />
      )}
    </main>
  );
}
