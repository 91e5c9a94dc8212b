// GraphQL and tus, knowing nothing of Semel. Arguments: a port, and a folder for uploads.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { FileStore } from "@tus/file-store";
import { Server } from "@tus/server";
import { buildSchema, graphql } from "graphql";

const [port, directory] = process.argv.slice(2);
const tus = new Server({ path: "/files", datastore: new FileStore({ directory }), respectForwardedHeaders: true });
const schema = buildSchema(`
  type Query { balance(account: String!): Int! }
  type Mutation { deposit(account: String!, amount: Int!): Int! }
`);
const balances = new Map();
const balance = ({ account }) => balances.get(account) ?? 0;
const deposit = ({ account, amount }) => balances.set(account, balance({ account }) + amount).get(account);

createServer(async (request, response) => {
  if (request.url !== "/graphql") {
    return tus.handle(request, response);
  }
  const { query } = await json(request);
  const result = await graphql({ schema, source: query, rootValue: { balance, deposit } });
  response.setHeader("Content-Type", "application/json").end(JSON.stringify(result));
}).listen(port, "127.0.0.1");
