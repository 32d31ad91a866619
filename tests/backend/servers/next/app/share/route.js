export async function POST(request) {
  return Response.json(request.user.email); // share
}
