export function POST({ locals }) {
  return new Response(locals.user.email); // share
}
